using GpuRsa.Backends;

namespace GpuRsa.Tests.Backends;

public sealed class MulticoreContract() : BackendContract(new CpuBackend(threads: 3));
