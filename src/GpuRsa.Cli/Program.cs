using System.CommandLine;

return new RootCommand("Fast batch RSA on one core, all cores or a GPU.").Parse(args).Invoke();
