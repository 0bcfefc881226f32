//! The regular-expression engine of the Windlass JavaScript engine.
