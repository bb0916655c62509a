//! The CPU libraries that GLASS-rs is measured against.
