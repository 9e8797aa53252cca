import { useRequest } from "../shared/connection";
import { IconButton } from "../shared/controls";
import { formatNumber } from "../shared/format";
import type { ExceptionCount } from "./types";

/** The recorded failure of the run at `row`; nothing if it has none. */
export function Traceback({ row, onClose }: { row: number; onClose: () => void }) {
  const failure = useRequest("traceback", { row })?.result;
  if (!failure) return null;
  return (
    <section class="kd-traceback" aria-label="Traceback">
      <header>
        <strong class="kd-code kd-truncate-start" title={failure.run}>
          <bdi>{failure.run}</bdi>
        </strong>
        <IconButton icon="close" label="Close the traceback" onClick={onClose} />
      </header>
      <div class="kd-code" role="region" aria-label="Exception and frames" tabIndex={0}>
        <p class="kd-negative">{failure.message}</p>
        {failure.frames.toReversed().map((frame) => (
          <p>{`  at ${frame}`}</p>
        ))}
      </div>
      {failure.command && <p class="kd-code kd-muted kd-command">{failure.command}</p>}
    </section>
  );
}

export function ExceptionList({ exceptions, onShow }: { exceptions: ExceptionCount[]; onShow: (row: number) => void }) {
  return (
    <>
      {exceptions.map(({ label, count, row }) => (
        <button class="kd-exception kd-code" title="Show an example's traceback" onClick={() => onShow(row)}>
          {formatNumber(count)} × <span class="kd-negative">{label}</span>
        </button>
      ))}
    </>
  );
}
