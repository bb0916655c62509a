//! Checking that a mistake is reported as the right kind, with its cause.

/// `assert_error!(result, Shape, "3x4")` fails unless `result` is that kind of error, with that
/// text in its message.
#[macro_export]
macro_rules! assert_error {
    ($result:expr, $kind:ident, $text:expr) => {
        match $result {
            Err(error @ $crate::Error::$kind(_)) => {
                assert!(error.to_string().contains($text), "{error}")
            }
            other => panic!("expected {}, got {other:?}", stringify!($kind)),
        }
    };
}
