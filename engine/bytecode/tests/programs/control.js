function counted(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    if (i === 3) continue;
    sum += i;
  }
  return sum;
}
function table(x) {
  switch (x) {
    case 1:
    case 2: return "low";
    case 4: break;
    case 1000: return "high";
  }
}
function leaving(items, f) {
  try {
    for (const item of items) if (item) return item;
  } finally {
    f();
  }
}
