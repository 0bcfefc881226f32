//! The bytecode and its generator for the Windlass JavaScript engine.
