export interface InitOptions {
  /**
   * The project's folder. It is made if need be.
   * @default the working directory
   */
  readonly dir?: string;
  /**
   * What package.json is to say for `fluxcdk`: anything that npm takes.
   * @default where the running copy came from, or else that copy, packed into `vendor/`
   */
  readonly fluxcdk?: string;
  /**
   * Whether the CRDs of the `flux` on PATH are imported, if there is one.
   * @default true
   */
  readonly importFlux?: boolean;
}

export interface ProjectFile {
  /** An absolute path. */
  readonly file: string;
  /** A file that was there is `extended` by what it lacked, or `kept` as it is. */
  readonly action: 'created' | 'extended' | 'kept';
}

export interface InitResult {
  /** The absolute path of the project's folder. */
  readonly dir: string;
  readonly files: readonly ProjectFile[];
  /** What the user should know, or has to do by hand. */
  readonly notes: readonly string[];
}
