//! Scatter, gather and segment operations for the web.
