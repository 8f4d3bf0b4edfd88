import { evaluateFaithBench, evaluateLabelledCases, evaluateReferenceSummaries, evaluateWice } from './citationMetrics';
import { evaluateRestarts } from './continuationMetrics';
import { startScriptedPipeline } from './harness';
import { formatMetrics } from './report';
import { evaluateEvidenceRecall, evaluateLogs } from './retrievalMetrics';

/** Prints the metrics that need no model, and returns the number of missed targets. */
export async function runEvaluation(dataDirectory: string): Promise<number> {
  const pipeline = await startScriptedPipeline();
  const metrics = [
    ...(await evaluateWice(dataDirectory, pipeline)),
    ...(await evaluateFaithBench(dataDirectory, pipeline)),
    ...(await evaluateReferenceSummaries(dataDirectory, pipeline)),
    ...(await evaluateEvidenceRecall(dataDirectory)),
    ...(await evaluateLogs(dataDirectory)),
    ...evaluateRestarts(dataDirectory),
    ...(await evaluateLabelledCases(pipeline)),
  ];
  await pipeline.close();
  console.log(formatMetrics(metrics));
  return metrics.filter(({ isMissed }) => isMissed).length;
}
