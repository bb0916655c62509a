//! Devices, streams, buffers and views for GLASS-rs.
