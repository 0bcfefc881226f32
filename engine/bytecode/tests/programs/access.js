function calls(a, b) {
  a.b.c(b).d();
  a?.[b]?.(1, 2, 3, 4);
  return new a(a, b).length;
}
function literals(a, b) {
  return [{ a, b }, { x: 1, [a]: 2, ...b }, ...a];
}
