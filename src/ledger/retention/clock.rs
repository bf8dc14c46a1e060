//! The time that records' ages are measured from. A clock that jumps ahead is trusted only a day later.
//!
//! A wrong clock and a ledger that lay unused look alike. The wait leaves a day to correct the clock. If it
//! was right, records are only kept a day longer.

use crate::ledger::LedgerError;
use crate::ledger::store::{Row, Store};

const DAY_MS: i64 = 86_400_000;
/// A smaller move is not worth a write.
const SAVED_STEP_MS: u64 = 3_600_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrustedClock {
    trusted: i64,
    /// When the clock was first seen more than a day ahead of `trusted`.
    leap_seen: Option<i64>,
}

impl TrustedClock {
    /// Returns the time that may be trusted now. It is kept in the ledger, so a restart does not end the wait.
    pub fn advance(store: &mut Store) -> Result<i64, LedgerError> {
        let read = |row: &mut Row| Ok(Self { trusted: row.take()?, leap_seen: row.take()? });
        let before = store
            .query("SELECT trusted, leap_seen FROM retention", &[], read)?
            .pop()
            .ok_or(LedgerError::Unreadable)?;
        let after = before.at(store.time());
        if after.leap_seen != before.leap_seen || after.trusted.abs_diff(before.trusted) > SAVED_STEP_MS {
            let sql = "UPDATE retention SET trusted = $1, leap_seen = $2";
            store.execute(sql, &[after.trusted.into(), after.leap_seen.into()])?;
        }
        Ok(after.trusted)
    }

    fn at(self, now: i64) -> Self {
        let confirmed = self.leap_seen.filter(|seen| now.saturating_sub(*seen) >= DAY_MS);
        let trusted = confirmed.map_or(self.trusted, |seen| seen + DAY_MS);
        if now.saturating_sub(trusted) <= DAY_MS {
            return Self { trusted: now, leap_seen: None };
        }
        let waiting = self.leap_seen.filter(|seen| confirmed.is_none() && *seen <= now);
        Self { trusted, leap_seen: waiting.or(Some(now)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leap_is_believed_after_a_day() {
        const HOUR_MS: i64 = DAY_MS / 24;
        for (case, hours, expected) in [
            ("steady", vec![1, 20, 40], vec![1, 20, 40]),
            ("a leap that is corrected", vec![960, 970, 11], vec![0, 0, 11]),
            ("a leap that lasts", vec![960, 983, 984], vec![0, 0, 984]),
            ("used once a week", vec![168, 336, 504], vec![0, 192, 360]),
            ("a smaller leap after a larger", vec![9600, 960, 984], vec![0, 0, 984]),
            ("set back", vec![-960, 2], vec![-960, -960]),
        ] {
            let mut clock = TrustedClock { trusted: 0, leap_seen: None };
            let trusted = hours.iter().map(|hour| {
                clock = clock.at(hour * HOUR_MS);
                clock.trusted / HOUR_MS
            });
            assert_eq!(trusted.collect::<Vec<_>>(), expected, "{case}");
        }
    }
}
