export const order = [];
export default "not passed on by a star";
