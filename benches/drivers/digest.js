// Lets a job print a long result as one line that still depends on every character.
export function digest(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return `${text.length} characters, hash ${(hash >>> 0).toString(16)}`;
}
