function sloppy() { return sloppy.caller; }
console.log(sloppy.caller, sloppy.arguments, sloppy());
// expect: null null undefined
try { (() => {}).caller; } catch (error) { console.log(error.name); }
// expect: TypeError
