// Jump tables choose as `===` would.
function name(value) {
  switch (value) {
    case -1: return "minus";
    case 0: return "zero";
    default: return "other";
    case 2:
    case 3: return "few";
    case 2: return "again";
    case 1000: case 1001: case 1003: return "many";
    case 2147483647: return "most";
    case -2147483648: return "least";
  }
}
console.log([-1, 0, -0, 1, 2, 3, 4].map(name).join()); // expect: minus,zero,zero,other,few,few,other
console.log([1000, 1002, 1003, 2 ** 31 - 1, -(2 ** 31), 2 ** 32 + 2].map(name).join()); // expect: many,other,many,most,least,other
console.log(["2", 2.5, 1.5 + 0.5, 2n, NaN, null, false, [2]].map(name).join()); // expect: other,other,few,other,other,other,other,other

function skipped(value) {
  switch (value) {
    case 0: let declared = "set";
    case 1: try { return declared; } catch (error) { return error.name; }
  }
}
console.log(skipped(0), skipped(1)); // expect: set ReferenceError
