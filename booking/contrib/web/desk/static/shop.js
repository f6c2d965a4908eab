// The business's setup, with `now` kept up to date.

export const shop = {};
export const today = () => shop.now.slice(0, 10);
export const isThisYear = (day) => day.slice(0, 4) === shop.now.slice(0, 4);
