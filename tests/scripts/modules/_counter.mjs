import { early } from "./live-bindings.mjs";

export let count = 0;
export const increment = () => count++;
export default early();
