import { Counter, Gauge, Registry } from "prom-client";
import type { Service } from "../service.js";
import { FIGURES, readFigures, type Sample } from "./figures.js";
import { healthOf, patiently } from "./health.js";

const samplesOf = patiently(({ store, clock }) => readFigures(store.db, clock()));

/** In Prometheus's text format. While the database is away, its figures are left out and the rest is still told. */
export async function metricsOf(service: Service): Promise<string> {
  const registry = new Registry();
  const registers = [registry];
  const [{ status }, samples] = await Promise.all([healthOf(service), samplesOf(service).catch(() => undefined)]);
  const flag = (name: string, help: string, isSo: boolean): void => new Gauge({ name, help, registers }).set(+isSo);
  flag("tracings_database_up", "Whether /health is content with the database.", status !== "down");
  flag("tracings_database_stale", "Whether the database is a standby that has lost its primary.", status === "stale");
  if (samples) addFigures(registry, samples);
  return Registry.merge([registry, ...(service.metrics ?? [])]).metrics();
}

function addFigures(registry: Registry, samples: Sample[]): void {
  for (const { name, help, labels: labelNames } of FIGURES) {
    const metric = new (name.endsWith("_total") ? Counter : Gauge)({ name, help, labelNames, registers: [registry] });
    for (const { labels, value } of samples.filter((sample) => sample.name === name))
      metric.labels(...labels).inc(value);
  }
}
