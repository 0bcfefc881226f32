// Renders a long manual that uses most of GitHub's Markdown.
import { marked } from "marked";
import { digest } from "../drivers/digest.js";

const chapter = (n) => `
## Chapter ${n}: *hoisting* the \`anchor\`

A paragraph with **bold**, _emphasis_, ~~a deletion~~, an [inline link](https://example.com/${n} "title"),
a [reference][ref${n}], <span class="raw">HTML</span> &amp; an address: www.example.org/page?id=${n}.

> A quotation, über ${n} fathoms deep — with a list:
> 1. first
> 2. second, with ![a picture](picture${n}.png)

- [x] done
- [ ] open
  - nested \\*item\\* ${n}

| Part | Load | Note |
|:-----|-----:|------|
| drum | ${n * 13} | \`a < b\` |
| pawl | ${n * 7} | **spare** |

\`\`\`js
if (depth < ${n} && ready) raise("<chain>");
\`\`\`

[ref${n}]: https://example.com/reference/${n}
`;

console.log(marked.parse(chapter(0)));
console.log(digest(marked.parse(Array.from({ length: 300 }, (_, n) => chapter(n)).join("\n"))));
