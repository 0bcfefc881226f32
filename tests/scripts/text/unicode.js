console.log("Straße ÿµ ﬁ".toUpperCase(), "ΟΔΟΣ Σ ΑΣ.Α İ 𐐀".toLowerCase());
// expect: STRASSE ŸΜ FI οδος σ ασ.α i̇ 𐐨
console.log(["NFC", "NFD", "NFKC", "NFKD"].map((form) => escape("ẛ\u0323\ud800é".normalize(form))).join());
// expect: %u1E9B%u0323%uD800%E9,%u017F%u0323%u0307%uD800e%u0301,%u1E69%uD800%E9,s%u0323%u0307%uD800e%u0301
console.log("a\ud800".isWellFormed(), "😀".isWellFormed(), escape("\udc00😀\ud800".toWellFormed()));
// expect: false true %uFFFD%uD83D%uDE00%uFFFD
console.log([..."a😀\ud800b"].map((part) => part.length).join());
// expect: 1,2,1,1
console.log(encodeURIComponent("a b/é😀"), encodeURI("/a b?c=é#"), decodeURI("%2F%20%C3%A9"), unescape("%u044f%41%4"));
// expect: a%20b%2F%C3%A9%F0%9F%98%80 /a%20b?c=%C3%A9# %2F é яA%4
const sorted = (words, ...settings) => words.split(" ").sort((a, b) => a.localeCompare(b, ...settings)).join(" ");
console.log(sorted("b A a B é e f _ 1 ab Ab aB"));
// expect: _ 1 a A ab aB Ab b B e é f
console.log(sorted("f10 f9 f1", undefined, { numeric: true }), sorted("z ä a", "sv"), sorted("z ä a", "de"));
// expect: f1 f9 f10 a z ä a ä z
console.log(["base", "accent", "case"].map((sensitivity) => "a".localeCompare("Á", "en", { sensitivity })).join());
// expect: 0,-1,-1

// An ignored character takes both strings off the path for ASCII, and must not change their order.
let disagreements = 0;
for (let a = 0; a < 128; a++) {
  for (let b = a % 3; b < 128; b += 3) {
    const left = String.fromCharCode(a), right = String.fromCharCode(b);
    disagreements += left.localeCompare(right) != ("\u200b" + left).localeCompare("\u200b" + right);
  }
}
console.log(disagreements);
// expect: 0
