export const formatNumber = (value: number) => value.toLocaleString("en");
export const formatCount = (count: number, noun: string) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
export const formatPercent = (share: number, digits = 0) => `${(share * 100).toFixed(digits)}%`;

export function formatSigned(value: number, digits: number) {
  const magnitude = Math.abs(value).toFixed(digits);
  return (Number(magnitude) === 0 ? "±" : value > 0 ? "+" : "−") + magnitude;
}

export const formatList = (items: string[]) =>
  items.length > 4 ? `${items.slice(0, 3).join(", ")} +${items.length - 3}` : items.join(", ");
