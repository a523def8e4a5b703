export { watchConstruction as containStockSynthesis } from '../resource/construction';
