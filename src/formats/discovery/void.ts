import type { Frequency } from "../../authority/frequencies.js";
import { type Curie, expand, named } from "../../rdf/namespaces.js";
import { isAbsoluteIri, literalTerm } from "../../rdf/terms.js";
import { titleOf } from "../records.js";
import { about, dateTime, integer, link, text } from "../syntax/statements.js";
import { FEEDS } from "./feeds.js";
import { authorityOf, dumpOf, ownSpaceOf, type Portrait } from "./portrait.js";

const DADY: Record<Frequency, Curie> = {
  hourly: "dady:HighFrequentUpdates",
  daily: "dady:HighFrequentUpdates",
  weekly: "dady:MidFrequentUpdates",
  monthly: "dady:MidFrequentUpdates",
  yearly: "dady:LowFrequentUpdates",
  never: "dady:NoUpdates",
};

/** The host's datasets, as a VoID description and a DCAT catalog. */
export function describeHost(id: string, portraits: Portrait[]): string[] {
  const datasets = portraits.map(({ addresses }) => link(addresses.dataset));
  return [
    ...about(id, {
      "rdf:type": [named("void:DatasetDescription"), named("dcat:Catalog")],
      "dct:title": text(`Datasets at ${new URL(id).host}`),
      "foaf:topic": datasets,
      "dcat:dataset": datasets,
    }),
    ...portraits.flatMap(datasetLines),
  ];
}

export function describeDataset(portrait: Portrait): string[] {
  const { addresses } = portrait;
  const document = { "rdf:type": named("void:DatasetDescription"), "foaf:primaryTopic": link(addresses.dataset) };
  return [...about(addresses.to("void"), document), ...datasetLines(portrait)];
}

function part({ addresses }: Portrait, name: string): string {
  return `${addresses.to("void")}#${name}`;
}

function mediaType(type: string): string | undefined {
  return link(`https://www.iana.org/assignments/media-types/${type}`);
}

function datasetLines(portrait: Portrait): string[] {
  const { dataset, addresses, provenance, examples } = portrait;
  const { settings } = dataset;
  const authority = authorityOf(portrait);
  return [
    ...about(addresses.dataset, {
      "rdf:type": [named("void:Dataset"), named("dcat:Dataset")],
      "dct:title": text(titleOf(dataset)),
      "dct:identifier": text(dataset.name),
      "dct:description": text(settings.description),
      "dct:publisher": link(authority),
      "dct:license": link(settings.license),
      "dct:modified": dateTime(dataset.published),
      "dcat:version": text(dataset.releases > 0 ? String(dataset.releases) : undefined),
      "dcat:landingPage": link(addresses.dataset),
      "void:entities": integer(dataset.entities),
      "void:triples": integer(dataset.triples),
      "void:uriSpace": text(ownSpaceOf(portrait)),
      "void:exampleResource": provenance ? [] : examples.map(link),
      "void:uriLookupEndpoint": link(addresses.entity("")),
      "void:sparqlEndpoint": link(settings.sparqlEndpoint),
      "void:dataDump": link(dumpOf(portrait)),
      "void:feature": link("http://www.w3.org/ns/formats/N-Triples"),
    }),
    ...(authority ? about(authority, { "rdf:type": named("foaf:Agent"), "foaf:name": text(settings.publisher) }) : []),
    ...provenanceLines(portrait),
    ...classLines(portrait),
    ...dumpLines(portrait),
    ...dynamicsLines(portrait),
  ];
}

function provenanceLines({ addresses, provenance }: Portrait): string[] {
  if (!provenance) return [];
  const { source, isPart } = provenance;
  const iri = isAbsoluteIri(source) ? link(source) : undefined;
  return about(addresses.dataset, {
    "dct:source": iri,
    "prov:wasDerivedFrom": iri,
    "dct:isPartOf": isPart ? iri : undefined,
    "rdfs:comment": text(`${isPart ? "Only a part" : "A copy"} of ${source}, whose publisher its IRIs belong to.`),
  });
}

function classLines(portrait: Portrait): string[] {
  return portrait.classes.flatMap(({ iri, entities }) => {
    const partition = part(portrait, `class-${encodeURIComponent(iri)}`);
    return [
      ...about(portrait.addresses.dataset, { "void:classPartition": link(partition) }),
      ...about(partition, { "void:class": link(iri), "void:entities": integer(entities) }),
    ];
  });
}

/** One distribution, of the data as it is now. Earlier baselines are versions, which the list of them gives. */
function dumpLines(portrait: Portrait): string[] {
  const { addresses, baseline, dataset } = portrait;
  const [url, id] = [dumpOf(portrait), part(portrait, "dump")];
  const file = baseline?.file.sequence === dataset.head ? baseline.file : undefined;
  if (!url) return [];
  return [
    ...about(addresses.dataset, {
      "dcat:distribution": link(id),
      "tracings:baselines": link(addresses.to("baselines")),
    }),
    ...about(id, {
      "rdf:type": named("dcat:Distribution"),
      "dct:title": text(`Release ${dataset.releases} in N-Triples`),
      "dct:license": link(dataset.settings.license),
      "dcat:accessURL": link(url),
      "dcat:downloadURL": link(url),
      "dcat:mediaType": mediaType("application/n-triples"),
      "dcat:compressFormat": file && mediaType("application/gzip"),
      "dcat:byteSize": file && literalTerm(String(file.bytes), "", expand("xsd:nonNegativeInteger")),
    }),
  ];
}

/** Each feed is both an update source of dady and a data service of DCAT. */
function dynamicsLines(portrait: Portrait): string[] {
  const { addresses, dynamics } = portrait;
  const { frequency, regular } = dynamics;
  const id = part(portrait, "dynamics");
  return [
    ...about(addresses.dataset, { "dady:dynamics": link(id) }),
    ...about(id, {
      "rdf:type": [
        named("dady:UpdateDynamics"),
        frequency && named(DADY[frequency]),
        regular === undefined ? undefined : named(regular ? "dady:RegularUpdates" : "dady:IrregularUpdates"),
      ],
      "dady:update": FEEDS.map(({ path }) => link(part(portrait, path))),
    }),
    ...FEEDS.flatMap(({ path, title, type, standard, source = "dady:UpdateSource" }) =>
      about(part(portrait, path), {
        "rdf:type": [named(source), named("dcat:DataService")],
        "dct:title": text(title),
        "dct:format": mediaType(type),
        "dct:conformsTo": link(standard),
        "dady:notification": link(addresses.to(path)),
        "dcat:endpointURL": link(addresses.to(path)),
        "dcat:servesDataset": link(addresses.dataset),
      }),
    ),
  ];
}
