import { tempDir } from './files';

// No test reads or fills the developer's cache, nor another test file's.
process.env.XDG_CACHE_HOME = tempDir();
