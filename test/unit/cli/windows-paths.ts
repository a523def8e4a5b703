// Modules imported after this one get Windows' rules for paths, on whatever system this runs.
jest.mock('node:path', () => jest.requireActual('node:path').win32);
