function inPlace(a, b) {
  var c = a + b * 2;
  c -= 1 << 4;
  a++;
  b = b || {};
  return (c & 0xffffffff) >>> 0;
}
function laterAssignments(w, p) {
  w[p++] ^= 8;
  w[p] += w[--p];
  return p + (p = 1);
}
function logical(node, other) {
  const found = node.kind === 1 || other;
  return found && node.kind !== 2 && node.parent;
}
function tests(x) {
  if (typeof x === "string" || x == null) return void 0;
  if (!(x < 10) && x !== "a") return !0;
  return x ? `${x}px` : -1;
}
