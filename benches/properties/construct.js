// Instances that are made by a constructor and kept.
class Token {
  constructor(kind, start, end) {
    this.kind = kind;
    this.start = start;
    this.end = end;
  }
}
const tokens = tabulate(1000, () => null);

function run() {
  for (let i = 0; i < tokens.length; i++) tokens[i] = new Token(i & 7, i, i + 3);
  return tokens[999].end + tokens[500].start + tokens[5].kind;
}

measure(tokens.length, run, 1507);
