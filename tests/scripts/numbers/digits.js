// Digits are rounded from the exact value, and a tie goes up.
console.log([0.5, 1.5, 2.5, -2.5, 0.49999999999999994].map((x) => x.toFixed(0)).join());
// expect: 1,2,3,-3,0
console.log((1.005).toFixed(2), (1.125).toFixed(2), (-1e-9).toFixed(3), (-0).toFixed(1), (1e20).toFixed(2));
// expect: 1.00 1.13 -0.000 0.0 100000000000000000000.00
console.log((0.1).toFixed(30), (2 ** -30).toFixed(29));
// expect: 0.100000000000000005551115123126 0.00000000093132257461547851563
console.log((25).toPrecision(1), (1.25e21).toPrecision(2), (99.5).toPrecision(2), (0.00000125).toPrecision(2));
// expect: 3e+1 1.3e+21 1.0e+2 0.0000013
console.log((0).toPrecision(3), (1e-7).toPrecision(1), (123.456).toPrecision(30), (5e-324).toPrecision(3));
// expect: 0.00 1e-7 123.456000000000003069544618484 4.94e-324
console.log((2 ** -25).toExponential(), (0).toExponential(), (1200).toExponential(), (-0.375).toExponential(1));
// expect: 2.9802322387695312e-8 0e+0 1.2e+3 -3.8e-1
console.log((255).toString(16), (-255.5).toString(2), (0.1).toString(3), (2 ** 70).toString(32));
// expect: ff -11111111.1 0.0022002200220022002200220022002201 100000000000000
console.log((5e-324).toString(2).length, Number.MAX_VALUE.toString(2).length);
// expect: 1076 1024
console.log([1234567.8915, -0, 999.9995, 0.0005, 0.00049, 1e21, -Infinity, NaN].map((x) => x.toLocaleString()).join(" "));
// expect: 1,234,567.892 -0 1,000 0.001 0 1,000,000,000,000,000,000,000 -∞ NaN
console.log(parseInt("  -0x1Fg"), parseInt("9007199254740993"), parseInt(1e21), parseInt(-0.5), parseInt("z", 36));
// expect: -31 9007199254740992 1 -0 35
console.log(parseFloat("1e"), parseFloat("-.5e-1x"), parseFloat("."), parseFloat("+Infinityx"), parseFloat("1.e2"));
// expect: 1 -0.05 NaN Infinity 100
console.log([65519.99, 65520, 2 ** -25, 2 ** -25 * 1.0001, 1 + 2 ** -11, 1 + 3 * 2 ** -11].map(Math.f16round).join());
// expect: 65504,Infinity,0,5.960464477539063e-8,1,1.001953125
console.log(Math.round(-0.5), Math.round(0.49999999999999994), Math.round(2 ** 52 + 1), Math.ceil(-0.5));
// expect: -0 0 4503599627370497 -0
