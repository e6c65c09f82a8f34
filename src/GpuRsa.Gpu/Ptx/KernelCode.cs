using System.Reflection;

namespace GpuRsa.Gpu.Ptx;

/// <summary>A kernel, with the size of group that it is compiled for.</summary>
/// <param name="Method">The entry point, which takes a view of 32-bit words and one struct of arguments.</param>
/// <param name="Threads">In a group.</param>
/// <param name="Groups">How many are to fit a multiprocessor at once, which caps a thread's registers.</param>
/// <param name="SharedWords">The group's dynamic shared memory.</param>
internal sealed record KernelCode(MethodInfo Method, int Threads, int Groups, int SharedWords = 0);
