// Building a string with `+=`, then reading it.
function prepare(n) {
  return () => {
    let text = "";
    for (let i = 0; i < n; i++) text += "item " + i + ";";
    return text.length + text.charCodeAt(text.length >> 1);
  };
}

measureSizes(prepare, { small: [100, 843], large: [100_000, 1088995] });
