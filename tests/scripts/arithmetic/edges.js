// Each operation is warmed on small integers, then meets the operands that integers cannot answer.
function after(operation, ...pairs) {
  for (let i = 1; i < 40; i++) operation(i * 6, 3);
  return pairs.map(([a, b]) => operation(a, b)).map((x) => (Object.is(x, -0) ? "-0" : String(x))).join(" ");
}
const MAX = 2147483647;
const MIN = -2147483648;
console.log(after((a, b) => a + b, [MAX, 1], [MIN, -1], [-0, -0], [0.1, 0.2], ["1", 2]));
// expect: 2147483648 -2147483649 -0 0.30000000000000004 12
console.log(after((a, b) => a - b, [MIN, 1], [0, MIN], [-0, 0], [undefined, 1]));
// expect: -2147483649 2147483648 -0 NaN
console.log(after((a, b) => a * b, [0, -1], [-1, 0], [65536, 65536], [MIN, -1]));
// expect: -0 -0 4294967296 2147483648
console.log(after((a, b) => a / b, [MIN, -1], [0, -1], [1, 0], [0, 0], [7, 2]));
// expect: 2147483648 -0 Infinity NaN 3.5
console.log(after((a, b) => a % b, [MIN, -1], [-4, 2], [5, 0], [-5, 3], [5.5, -2])); // expect: -0 -0 NaN -2 1.5
console.log(after((a) => -a, [0], [MIN])); // expect: -0 2147483648
console.log(after((a, b) => (a * b) | 0, [MAX, MAX], [MIN, -1])); // expect: 0 -2147483648
console.log(after((a, b) => (a / b) | 0, [MIN, -1], [1, 0], [-7, 2])); // expect: -2147483648 0 -3
console.log(after((a, b) => a >>> b, [-1, 0], [-1, 32], [MIN, 1])); // expect: 4294967295 4294967295 1073741824
console.log(after((a, b) => a << b, [1, 31], [1, 33], [1, -1])); // expect: -2147483648 2 -2147483648
console.log(after((a) => a | 0, [2 ** 32 + 5], [-(2 ** 31) - 1], [1e21], [NaN], [-1.9]));
// expect: 5 2147483647 -559939584 0 -1
console.log(after((a, b) => a ** b, [2, 31], [2, -1], [1, NaN], [-1, Infinity], [NaN, 0]));
// expect: 2147483648 0.5 NaN NaN 1
console.log(after((a) => Math.abs(a), [MIN], [-0])); // expect: 2147483648 0
console.log(after((a) => Math.round(a), [-0.5], [2.5], [-2.5], [0.49999999999999994])); // expect: -0 3 -2 0
console.log(after((a, b) => Math.min(a, b), [0, -0], [1, NaN])); // expect: -0 NaN
console.log(after((a, b) => !(a < b), [NaN, 1], ["10", "9"], [null, 1], [1n, 1.5])); // expect: true false false false
