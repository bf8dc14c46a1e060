//! A stream of server-sent events reads the same however it is cut and however its lines end.
#![no_main]

use readgate::internals::fuzz::events;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [limit, size, stream @ ..] = input else { return };
    let limit = usize::from(*limit);
    let whole = events([stream], limit);
    for size in [1, usize::from(*size) + 1] {
        assert_eq!(events(stream.chunks(size), limit), whole, "in chunks of {size}");
    }
    if !stream.contains(&b'\r') {
        for ending in [&b"\r"[..], b"\r\n"] {
            let other = stream.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(ending);
            assert_eq!(events([&other[..]], limit), whole, "with {ending:?}");
        }
    }
    for (_, data, ..) in whole.iter().flatten() {
        assert!(data.len() <= limit + "data: ".len(), "{} bytes are past the limit", data.len());
        assert!(!data.contains(&b'\r'));
    }
});
