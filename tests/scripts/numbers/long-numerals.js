// A numeral of any length rounds as all of its digits say.
const zeros = '0'.repeat(3000), spaces = ' '.repeat(3000), tie = '9007199254740993';
console.log(+(tie + '.' + zeros), +(tie + '.' + zeros + '1'), JSON.parse(tie + zeros + '1e-3001'));
// expect: 9007199254740992 9007199254740994 9007199254740994
console.log(+(zeros + '12.5'), +('-.' + zeros + '25e3001'), +('1' + zeros + 'E-' + zeros + '2999'), +('-' + zeros + '.'));
// expect: 12.5 -2.5 10 -0
console.log(+('1' + zeros), +('1e' + '9'.repeat(3000)), +('1e-' + '9'.repeat(3000)), +('0e' + '9'.repeat(3000)));
// expect: Infinity Infinity 0 0
console.log(+(zeros + 'e'), +(zeros + '1x'), +('.e' + zeros), +(zeros + '..'), +('+-' + zeros), +(spaces + '-Infinity' + spaces));
// expect: NaN NaN NaN NaN NaN -Infinity
console.log(+('0x' + zeros + 'ff'), +('0b1' + zeros), parseInt(spaces + zeros + 'z!', 36), parseFloat(spaces + zeros + '1.5e1€'));
// expect: 255 Infinity 35 15
console.log(BigInt(spaces + '-' + zeros + '7' + spaces), BigInt(spaces), parseInt('9'.repeat(400)), parseInt('x'));
// expect: -7n 0n Infinity NaN
