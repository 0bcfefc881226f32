// The shortcuts of the typed arrays' methods give what element-by-element work would.
function attempt(run) {
  try {
    return run();
  } catch (error) {
    return error.name;
  }
}
console.log(Array.from(new Float32Array([NaN, 1, -0, -NaN, 0, -Infinity, -2]).sort(), (x) => (Object.is(x, -0) ? "-0" : x)).join());
// expect: -Infinity,-2,-0,0,1,NaN,NaN
console.log(new BigInt64Array([1n, -(2n ** 63n), -1n]).sort().join(), new BigUint64Array([-1n, 1n]).sort().join());
// expect: -9223372036854775808,-1,1 1,18446744073709551615
const wide = new Float64Array(100).fill(1).with(40, -0).with(70, 0).with(90, NaN);
console.log(wide.indexOf(0), wide.lastIndexOf(-0), wide.indexOf(NaN), wide.includes(NaN), wide.indexOf(1n));
// expect: 40 70 -1 true -1
console.log(new Uint8Array([0, 1]).indexOf(257), new Int16Array([-1]).indexOf(65535), new Float32Array([0.1]).indexOf(0.1));
// expect: -1 -1 -1
console.log(new BigUint64Array([-1n]).indexOf(-1n), new BigUint64Array([-1n]).indexOf(2n ** 64n - 1n));
// expect: -1 0
console.log(new Uint8ClampedArray(new Int8Array([-1, 5])).join(), new Uint8ClampedArray([0.5, 1.5, 254.5, 300, NaN]).join());
// expect: 0,5 0,2,254,255,0

const bytes = Uint8Array.of(1, 2, 3, 4, 0, 0, 0, 0);
new Uint16Array(bytes.buffer).set(bytes.subarray(0, 4));
console.log(bytes.join());
// expect: 1,0,2,0,3,0,4,0
const long = new Uint8Array(600_000);
long[0] = long[299_999] = 1;
console.log(long.copyWithin(300_000, 0).lastIndexOf(1), long.copyWithin(0, 1).indexOf(1), long.reverse().indexOf(1, 2));
// expect: 599999 299998 300000

console.log(Uint8Array.fromBase64(" Zm9v\nYmE= ").toHex(), Uint8Array.fromHex("fBfF").toBase64({ alphabet: "base64url" }));
// expect: 666f6f6261 -_8=
console.log([() => new Float64Array(2 ** 52), () => new ArrayBuffer(2 ** 52), () => Int8Array.from(new BigInt64Array(1))].map(attempt).join());
// expect: RangeError,RangeError,TypeError

// A species that is changed late is honoured.
const plain = new Int8Array(2);
console.log(plain.slice().constructor.name);
// expect: Int8Array
Object.defineProperty(Object.getPrototypeOf(Int8Array), Symbol.species, { value: Float32Array });
console.log(plain.slice().constructor.name);
// expect: Float32Array
