// Building a string from an array of parts.
function prepare(n) {
  return () => {
    const parts = [];
    for (let i = 0; i < n; i++) parts.push(i % 3 ? "cell" : i);
    return parts.join(", ").length;
  };
}

measureSizes(prepare, { small: [100, 526], large: [100_000, 629626] });
