import { Chart } from "../../shared/Chart";
import { getDataVersion, useRequest } from "../../shared/connection";
import { formatCount } from "../../shared/format";
import type { PanelProps } from "../types";
import { EstimateText } from "./EstimateText";
import { RequestStatus } from "./RequestStatus";

const MEASURES = [
  ["precision", "Precision", "Of the documents that the model gave this code, the share that you did too"],
  ["recall", "Recall", "Of the documents that you gave this code, the share that the model did too"],
  ["f1", "F1", "The harmonic mean of precision and recall"],
] as const;

const CHART_LABEL_WIDTH = 130;
const MIN_CELL_WIDTH = 16;

export function AuditResults({ snapshot }: PanelProps) {
  const reply = useRequest("audit_results", {}, getDataVersion(snapshot));
  if (!reply?.result) return <RequestStatus reply={reply} loadingText="Comparing your answers with the model's…" />;
  const {
    accuracy,
    kappa,
    codes,
    confusion,
    document_count: documentCount,
    unsampled_count: unsampledCount,
  } = reply.result;
  return (
    <>
      <div class="kd-audit-summary">
        <div>
          <h3 class="kd-caption">Accuracy</h3>
          <p>
            <EstimateText estimate={accuracy} />
          </p>
        </div>
        <div title="Agreement beyond chance: 0 is none, and 1 is perfect">
          <h3 class="kd-caption">Cohen's kappa</h3>
          <p>
            <EstimateText estimate={kappa} digits={2} isShare={false} />
          </p>
        </div>
      </div>
      <p class="kd-muted">
        On {formatCount(documentCount, "audited document")}, with 95% intervals.
        {unsampledCount > 0 &&
          ` They do not represent the ${formatCount(unsampledCount, "document")} added after the audit began.`}
      </p>
      <table class="kd-code-table" aria-label="Accuracy of each code">
        <thead>
          <tr>
            <th scope="col">Your code</th>
            {MEASURES.map(([, label, explanation]) => (
              <th scope="col" title={explanation}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {codes.map((code) => (
            <tr>
              <th scope="row">
                {code.name} <span class="kd-interval">{formatCount(code.count, "document")}</span>
              </th>
              {MEASURES.map(([measure]) => (
                <td>
                  <EstimateText estimate={code[measure]} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <h3 class="kd-caption">Your codes against the model's</h3>
      <div class="kd-confusion" role="group" aria-label="Confusion chart" tabIndex={0}>
        <div style={{ minWidth: `${CHART_LABEL_WIDTH + MIN_CELL_WIDTH * codes.length}px` }}>
          <Chart template="confusion" rows={confusion} label="Confusion between your codes and the model's" />
        </div>
      </div>
    </>
  );
}
