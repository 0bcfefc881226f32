// The operators agree with each other at each size where the algorithm changes.
function attempt(run) {
  try {
    return run();
  } catch (error) {
    return error.name;
  }
}
let state = 1;
const draw = (count) => (state = (Math.imul(state, 1103515245) + 12345) >>> 0, (state >>> 8) % count);
const limb = () => ["0", "f", "8", "1"][draw(4)].padEnd(16, ["0", "f", "5e"][draw(3)]);
const number = (limbs) => BigInt("0x1" + Array.from({ length: limbs }, limb).join("")) >> BigInt(draw(64));
const magnitude = (x) => (x < 0n ? -x : x);
const failures = [];
for (const left of [1, 2, 3, 25, 66, 600]) {
  for (const right of [1, 2, 3, 66, 280]) {
    const a = number(left) * (draw(2) ? 1n : -1n), b = number(right) * (draw(2) ? 1n : -1n), shift = BigInt(draw(200));
    const laws = [
      (a / b) * b + (a % b) === a && magnitude(a % b) < magnitude(b),
      (a + b) * (a - b) === a ** 2n - b ** 2n,
      (a & b) + (a | b) === a + b && (a ^ b) === ((a | b) & ~(a & b)),
      a << shift === a * 2n ** shift && ((a >> shift) << shift) + BigInt.asUintN(Number(shift), a) === a,
      BigInt(String(a)) === a && BigInt("0o" + magnitude(a).toString(8)) === magnitude(a),
    ];
    if (laws.includes(false)) failures.push(`${left} and ${right} limbs break law ${laws.indexOf(false)}`);
  }
}
console.log(failures.join() || "all hold");
// expect: all hold
console.log(String([2n ** 127n - 1n + 1n, -(2n ** 127n) - 1n, (2n ** 64n - 1n) ** 2n, -(2n ** 64n) & -(2n ** 63n)]));
// expect: 170141183460469231731687303715884105728,-170141183460469231731687303715884105729,340282366920938463426481119284349108225,-18446744073709551616
console.log(String([BigInt.asIntN(128, 2n ** 127n), BigInt.asUintN(65, -1n), -1n >> 2n ** 80n, (-1n) ** (2n ** 80n + 1n)]));
// expect: -170141183460469231731687303715884105728,36893488147419103231,-1,-1
console.log(Number(2n ** 53n + 1n), Number(2n ** 200n + 2n ** 147n), Number(2n ** 200n + 2n ** 147n + 1n), Number(2n ** 1024n));
// expect: 9007199254740992 1.6069380442589903e+60 1.6069380442589906e+60 Infinity
console.log(2n ** 53n + 1n > 2 ** 53, 2n ** 200n - 1n < 2 ** 200, 2n ** 200n == 2 ** 200, 2n ** 2000n < Infinity);
// expect: true true true true
console.log((-1234567n).toLocaleString(), (36n ** 20n - 1n).toString(36), String(BigInt(-1e21)));
// expect: -1,234,567 zzzzzzzzzzzzzzzzzzzz -1000000000000000000000
console.log([() => 3n ** 2n ** 40n, () => 1n << 2n ** 64n, () => BigInt.asUintN(2 ** 50, -1n)].map(attempt).join());
// expect: RangeError,RangeError,RangeError
