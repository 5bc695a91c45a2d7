/** Every limit of the service. docs/limits.md says what each one bounds, and test/limits/ tries each. */
export const limits = {
  // Dumps. The Library of Congress's names are over 100 GB in MADS/RDF.
  dumpBytes: 500_000_000_000,
  unpackedBytes: 1_000_000_000_000,
  dumpParts: 1000,
  zippedFiles: 100_000,
  /** Held whole, as JSON-LD and tables of successors are. */
  documentLength: 256_000_000,
  contextBytes: 4_000_000,
  marcRecordLength: 4_000_000,

  // What a graph may hold. The longest terms must fit one line, or a baseline could not be read again.
  lineLength: 16_000_000,
  literalLength: 10_000_000,
  iriLength: 100_000,
  /** PostgreSQL indexes no more than about 2,700 bytes. */
  entityIriBytes: 2000,
  entityTriples: 2_000_000,
  /** A description is one string, and so is a patch that replaces it. Node.js holds 536 million characters in one. */
  entityBytes: 250_000_000,
  blankNodeSteps: 25_000,
  blankNodeMilliseconds: 10_000,

  // Nesting. For each name, an XML parser searches all open elements for its namespace.
  nesting: 500,
  xmlDepth: 100,
  xmlEntityLength: 100_000,
  xmlEntityDepth: 20,
  xmlEntityGrowth: 20,
  prefixGrowth: 1000,
  xmlElements: 2_000_000,

  // Edits and forms
  editLength: 32_000_000,
  idempotencyKeyLength: 255,
  formLength: 50_000,
  publisherFormLength: 1_000_000,
  uploadBytes: 2_000_000_000,
  waitingUploads: 5,
  uploadHours: 24,
  signInHours: 12,

  // Reading
  inlinePatchLength: 100_000,
  searchLength: 2000,
  searchResults: 100,
  bucketDepth: 4,
  countedClasses: 200,
  listeners: 10_000,

  // Costly requests, of each kind
  costly: 3,
  costlyEach: 2,
  queued: 256,
  queuedEach: 64,
  queueSeconds: 10,
  cheapActivities: 1000,

  // Slow clients
  stallSeconds: 120,
  tokenStallSeconds: 3600,
  stallBytes: 500_000,

  // Rates
  newListsPerHour: 30,
  listChangesPerHour: 120,
  fileJobsPerHour: 120,
  validationsPerHour: 30,
  mailsPerHour: 10,
  mailsToAddressInTenHours: 5,
  callbacksPerHour: 100,
  callbacksToHostPerHour: 300,
  retriesPerHour: 60,

  // Watch lists
  catalogBytes: 10_000_000_000,
  workbookBytes: 500_000_000,
  workbookIndexBytes: 1_000_000,
  workbookStrings: 10_000_000,
  listEntries: 2_000_000,
  listMentions: 30_000_000,
  links: 2_000_000,
  listRules: 100,
  wantedAtOnce: 1000,
  rowLength: 1_000_000,
  tableColumns: 256,
  headingParts: 12,

  // Delivery
  subscriptionsPerList: 50,
  subscribingLength: 20_000,
  callbackLength: 2000,

  // Harvesting, replicas and validation
  fetchedDumpBytes: 200_000_000_000,
  fetchedDocumentBytes: 64_000_000,
  feedDocumentLength: 64_000_000,
  descriptionBytes: 4_000_000,
  /** RFC 9309 asks for 500 KiB at least. */
  robotsBytes: 512_000,
  redirects: 10,
  sitemaps: 500,
  followedSitemaps: 50_000,
  offeredDatasets: 5000,
  harvestedIris: 1_000_000,
  sparqlBlankDepth: 12,
  namedDifferences: 100_000,
  validatedLength: 4_000_000,
  validationFetches: 25,
  validationMilliseconds: 30_000,

  // Streams and continuous queries
  elementLength: 4_000_000,
  postedGraphs: 10_000,
  elementLeadMilliseconds: 3_600_000,
  pageElements: 1000,
  queries: 100,
  queryLength: 100_000,
  queryWindows: 10,
  windowMilliseconds: 100,
  queryMilliseconds: 10_000,
  queryMegabytes: 512,
  resultLength: 8_000_000,
} as const;

export type Limit = keyof typeof limits;
