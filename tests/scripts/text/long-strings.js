// Long strings are compared and encoded in pieces, whose seams must not show.
const piece = 1 << 18, long = 'a'.repeat(2 * piece), wide = ('€' + long).slice(1);
console.log(long === wide, long + 'a' > wide, long + 'b' + long < wide + 'a' + long, long.slice(1) + 'b' == long);
// expect: true true false false

const bytes = new Uint8Array(piece + 1);
bytes.set([1, 2, 3, 4, 5, 6], piece / 4 * 3 - 3);
bytes.set([7, 8], piece / 2 - 1);
bytes[piece] = 255;
const base64 = bytes.toBase64(), hex = bytes.toHex();
console.log(base64.slice(piece - 4, piece + 4), base64.slice(-4), bytes.toBase64({ omitPadding: true }).slice(-3));
// expect: AQIDBAUG AP8= AP8
console.log(hex.slice(piece - 4, piece + 4), hex.slice(-4), Uint8Array.fromBase64(base64).toHex() === hex);
// expect: 00070800 00ff true
