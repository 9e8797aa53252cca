import { formatPercent } from "../../shared/format";
import type { Estimate } from "../../shared/protocol";

interface Props {
  estimate: Estimate;
  digits?: number;
  isShare?: boolean;
}

/** A value above its interval, or a dash if it is undefined. */
export function EstimateText({ estimate: [value, low, high], digits = 0, isShare = true }: Props) {
  if (value === null) return <>–</>;
  const format = (number: number) => (isShare ? formatPercent(number, digits) : number.toFixed(digits));
  return (
    <>
      {format(value)}{" "}
      {low !== null && high !== null && (
        <span class="kd-interval">{`${format(low)} to ${format(high)}`.replace("% to ", "–")}</span>
      )}
    </>
  );
}
