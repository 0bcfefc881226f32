//! Values, objects and the interpreter of the Windlass JavaScript engine.
