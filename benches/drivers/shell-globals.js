// Gives bare shells the two host objects that the cases use.
globalThis.console ??= { log: print };
globalThis.performance ??= { now: Date.now };
void 0;
