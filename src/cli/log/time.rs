//! A point in time as a person gives it on the command line.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{Span, SpanRelativeTo, Timestamp};

/// Milliseconds since 1970, from a date, a time (in UTC unless it has an offset), or an age such as `2h`.
pub fn parse_time(text: &str) -> Result<i64, String> {
    let in_utc = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let ago = || {
        let age = text.parse::<Span>().ok()?.abs().to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        Timestamp::now().checked_sub(age).ok()
    };
    let time = text.parse::<Timestamp>().ok().or_else(in_utc).or_else(ago);
    time.map(Timestamp::as_millisecond).ok_or_else(|| {
        "write an age such as 30m, 2h or 7d, or a time such as 2026-08-01 or 2026-08-01T09:30:00Z".to_owned()
    })
}
