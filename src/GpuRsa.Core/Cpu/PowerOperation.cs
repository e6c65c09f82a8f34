using GpuRsa.Backends;
using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Cpu;

/// <summary>General exponentiation: each lane has a modulus and an exponent of its own.</summary>
internal sealed class PowerOperation : IGroupOperation
{
    private readonly PowerShape _shape;
    private readonly Montgomery _montgomery;
    private readonly Moduli _moduli;
    private readonly Digits _x, _exponents;

    public PowerOperation(PowerShape shape, LaneKind kind, int mostRows, Arena arena)
    {
        (_shape, _montgomery) = (shape, new(kind, shape.MaxModulusBits, mostRows, arena));
        (_moduli, _x) = (_montgomery.NewModuli(), _montgomery.NewDigits());
        _exponents = _montgomery.NewExponents(shape.ExponentBits);
    }

    public void Compute(int first, ReadOnlySpan<byte> inputs, Span<byte> results, Span<bool> passed)
    {
        int length = _shape.ModulusLength;
        for (int lane = 0; lane < Digits.Lanes; lane++)
        {
            int row = lane % passed.Length; // Spare lanes repeat a row, so that their numbers stay in bounds.
            ReadOnlySpan<byte> input = inputs.Slice(row * _shape.InputLength, _shape.InputLength);
            _x.Load(lane, input[..length]);
            _moduli.Values.Load(lane, input.Slice(length, length));
            _exponents.Load(lane, input[(2 * length)..]);
        }
        Moduli moduli = _moduli.First(passed.Length);
        _montgomery.Prepare(moduli, _shape.MinModulusBits);
        _montgomery.Raise(_x, _exponents, _shape.ExponentBits, moduli);
        for (int lane = 0; lane < passed.Length; lane++)
            _x.Store(lane, results.Slice(lane * length, length));
        passed.Fill(true);
    }
}
