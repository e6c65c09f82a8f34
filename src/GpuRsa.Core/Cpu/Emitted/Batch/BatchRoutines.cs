using GpuRsa.Cpu.Emitted.Machine;

namespace GpuRsa.Cpu.Emitted.Batch;

/// <summary>Every routine of a <see cref="BatchForm"/>, ready to run.</summary>
internal sealed class BatchRoutines
{
    public BatchRoutines(BatchForm form, Loader load)
    {
        Form = form;
        Clear = Load(form.Clear());
        AddProduct = Load(form.AddProduct());
        Carry = Load(form.Carry());
        Square = Load(form.Square());
        SquareAndScan = Load(form.SquareAndScan());
        Choose = Load(form.Choose());
        DivideByH = Load(form.DivideByH());

        Routine Load(Listing listing)
        {
            Routine routine = load(listing);
            ScratchVectors = Math.Max(ScratchVectors, routine.ScratchVectors);
            return routine;
        }
    }

    public BatchForm Form { get; }
    public int ScratchVectors { get; private set; }
    public Routine Clear { get; }
    public Routine AddProduct { get; }
    public Routine Carry { get; }
    public Routine Square { get; }
    public Routine SquareAndScan { get; }
    public Routine Choose { get; }
    public Routine DivideByH { get; }
}
