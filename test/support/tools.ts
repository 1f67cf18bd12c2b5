/** Where `test/install-tools.sh` puts them. */
export const TOOLS = process.env.LASTWORD_TEST_TOOLS ?? '/opt/lastword-test-tools';
