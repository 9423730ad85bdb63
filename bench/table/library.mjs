// Makes one call of the built library, and writes its report as a program would. Its arguments are JSON.
import { connect } from '../../dist/src/index.js';

const [login, call, options] = process.argv.slice(2).map((argument) => JSON.parse(argument));
const cloud = await connect(login);
try {
  const report = await cloud[call](options);
  process.stdout.write(JSON.stringify(report));
  process.exitCode = report.exitCode;
} finally {
  await cloud.close();
}
