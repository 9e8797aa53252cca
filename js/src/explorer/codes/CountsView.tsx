import { getDataVersion, useRequest } from "../../shared/connection";
import { Swatch } from "../../shared/controls";
import { formatCount, formatNumber, formatPercent } from "../../shared/format";
import { UNCODED } from "../../shared/protocol";
import type { PanelProps } from "../types";
import { EstimateText } from "./EstimateText";
import { RequestStatus } from "./RequestStatus";

export function CountsView({ snapshot, gestures, onList }: PanelProps & { onList: (code: number) => void }) {
  const reply = useRequest("code_counts", {}, getDataVersion(snapshot));
  if (!reply?.result) return <RequestStatus reply={reply} loadingText="Coding the documents…" />;
  const { rows, audited_count: auditedCount, outdated_count: outdatedCount } = reply.result;
  const isCorrected = rows.some(({ corrected }) => corrected);
  return (
    <>
      <p class="kd-muted">
        Each document counts once, under its main code. Click a code to list its documents.{" "}
        {isCorrected
          ? `Corrected shares allow for the errors found in ${formatCount(auditedCount, "audited document")}, with 95% intervals.`
          : outdatedCount
            ? "The codes have changed since the audit. Continue it to correct these shares."
            : "An audit corrects these shares for the model's errors."}
      </p>
      <table class="kd-code-table" aria-label="Documents for each code">
        <thead>
          <tr>
            <th scope="col">Code</th>
            <th scope="col">Documents</th>
            <th scope="col">Share of documents</th>
            {isCorrected && <th scope="col">Corrected share</th>}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ code, name, count, share, corrected }) => (
            <tr key={name} data-code={code}>
              <th scope="row">
                <button
                  class="kd-topic-label"
                  title={name}
                  aria-disabled={code === null}
                  onClick={() => code !== null && onList(code)}
                >
                  <Swatch colour={gestures.findTopic(code)?.colour ?? "gray"} />
                  {code === UNCODED ? <em>{name}</em> : <span>{name}</span>}
                </button>
              </th>
              <td>{formatNumber(count)}</td>
              <td>{formatPercent(share, 1)}</td>
              {isCorrected && <td>{corrected && <EstimateText estimate={corrected} digits={1} />}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
