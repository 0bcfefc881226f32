// Replacing by a string, by a pattern with groups, and by a callback.
function prepare(n) {
  const text = tabulate(n, (i) => `<b>note ${i}</b> on 2020-0${1 + (i % 9)}-15 & more`).join("\n");
  const entities = { "<": "&lt;", ">": "&gt;", "&": "&amp;" };
  return () => {
    const renamed = text.replaceAll("note", "remark");
    const dated = renamed.replace(/(\d{4})-(\d\d)-(\d\d)/g, "$3.$2.$1");
    return dated.replace(/[<>&]/g, (character) => entities[character]).length;
  };
}

measureSizes(prepare, { small: [10, 529], large: [10_000, 558889] });
