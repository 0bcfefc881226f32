// Reading a string by code unit, and searching it.
function prepare(n) {
  const text = tabulate(n, (i) => "w" + scramble(i)).join(" ");
  return () => {
    let hash = 0;
    for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
    for (let at = text.indexOf(" w1"); at >= 0; at = text.indexOf(" w1", at + 1)) hash ^= at;
    return hash;
  };
}

measureSizes(prepare, { small: [100, -1516381588], large: [100_000, -698051830] });
