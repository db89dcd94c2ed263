// Written by constants.py. Coefficients begin with the constant term, and
// errors are relative.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_CONSTANTS_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_CONSTANTS_H

#include "Pair.h"

namespace accel::math {

template <typename T> struct Constants;

template <> struct Constants<float> {
  /// The product of Ln2.Hi and any exponent is exact.
  static constexpr Pair<float> Ln2 = {0x1.62e4p-1, 0x1.7f7d1cp-20};
  static constexpr Pair<float> Ln10 = {0x1.26bb1cp+1, -0x1.12aabap-25};
  static constexpr Pair<float> Log2E = {0x1.715476p+0, 0x1.4ae0cp-26};
  static constexpr Pair<float> Log10E = {0x1.bcb7b2p-2, -0x1.5b235ep-27};
  static constexpr Pair<float> LogRootOfTwoPi = {0x1.d67f1cp-1, 0x1.0c97d6p-26};
  static constexpr Pair<float> Twelfth = {0x1.555556p-4, -0x1.555556p-29};
  static constexpr float HalfPi[] = {0x1.921fb6p+0, -0x1.777a5cp-25,
                                     -0x1.ee59dap-50};
  static constexpr float ErfcSlope = 0.5625;
  static constexpr float ErfcOffset = 0.984375;
  static constexpr float ErfcShift = 1.640625;
  static constexpr float ErfSplit = 0.75;

  /// e^x = 1 + x + x^2 P(x), within 2^-28.3.
  static constexpr float Exp[] = {0x1.fffffcp-2, 0x1.555492p-3, 0x1.5558aap-5,
                                  0x1.12397ep-7, 0x1.6a53d6p-10};

  /// e^x - 1 = x + x^2 / 2 + x^3 P(x), within 2^-31.0.
  static constexpr float Expm1[] = {0x1.555554p-3, 0x1.5554f2p-5, 0x1.11130cp-7,
                                    0x1.6d411ap-10, 0x1.9dfe3ep-13};

  /// 2 atanh(x / 2) = x + x^3 P(x^2), within 2^-30.2.
  static constexpr float Log[] = {0x1.55557ap-4, 0x1.995edap-7, 0x1.31dfeap-9};

  /// 2 atanh(x / 2) = x + x^3 / 12 + x^5 P(x^2), within 2^-36.8.
  static constexpr float PreciseLog[] = {0x1.999ap-7, 0x1.245282p-9,
                                         0x1.dfa076p-12};

  /// sin x = x + x^3 P(x^2), within 2^-32.2.
  static constexpr float Sin[] = {-0x1.555556p-3, 0x1.111164p-7,
                                  -0x1.a04826p-13, 0x1.77c242p-19};

  /// cos x = 1 - x^2 / 2 + x^4 P(x^2), within 2^-32.9.
  static constexpr float Cos[] = {0x1.55554ap-5, -0x1.6c0c1ep-10,
                                  0x1.99e33p-16};

  /// 2 tan(x / 2) = x + x^3 P(x^2), within 2^-28.8.
  static constexpr float Tan[] = {0x1.555538p-4, 0x1.111f22p-7, 0x1.b5ef2ap-11,
                                  0x1.a3c3bap-14};

  /// asin x = x + x^3 P(x^2), within 2^-31.7.
  static constexpr float Asin[] = {0x1.55554cp-3, 0x1.33389ep-4, 0x1.6caab6p-5,
                                   0x1.04af32p-5, 0x1.d7929ap-7, 0x1.33d404p-5};

  /// atan x = x + x^3 P(x^2), within 2^-31.7.
  static constexpr float Atan[] = {-0x1.555552p-2, 0x1.999746p-3,
                                   -0x1.245066p-3, 0x1.c07662p-4,
                                   -0x1.481d0ap-4, 0x1.40026ap-5};

  /// 1 / cbrt x = P(x), within 2^-17.4.
  static constexpr float Cbrt[] = {0x1.ffc8ep+0,  -0x1.3e30b6p+1,
                                   0x1.656372p+1, -0x1.e5e4e2p+0,
                                   0x1.66c084p-1, -0x1.ba9776p-4};

  /// erf x = x + x P(x^2), within 2^-29.2.
  static constexpr float Erf[] = {0x1.06eba8p-3, -0x1.81273ap-2,
                                  0x1.ce2adep-4, -0x1.b7a9aap-6,
                                  0x1.4f32bep-8, -0x1.61f9a8p-11};

  /// erf(ErfSplit + x) = 1 - e^P(x) / 4, within 2^-28.8.
  static constexpr float LogErfc[] = {
      0x1.27c966p-3, -0x1.1ce97p+1,  -0x1.9d9e2ep-1, -0x1.b191e8p-5,
      0x1.a32342p-7, -0x1.3e826ap-9, 0x1.43ab4ep-12, -0x1.37b3fcp-16};

  /// e^(x^2) erfc x = (Slope x + Offset + P(x) / Q(x)) / (x^2 + Shift x +
  /// Offset), within 2^-30.4.
  static constexpr float Erfc[] = {
      0x1.6054eap-31, -0x1.0b402p-5,  0x1.b57d74p-5, 0x1.933d16p-7,
      -0x1.d931bap-9, -0x1.12dc96p-8, 0x1.307eb6p-13};
  static constexpr float ErfcDivisor[] = {0x1p+0,        0x1.38d004p+1,
                                          0x1.4c8cc8p+1, 0x1.871a46p+0,
                                          0x1.03441p-1,  0x1.5faa76p-4};

  /// gamma(y) e^y / y^(y - 1/2) = sqrt(2 pi) e^(x P(x^2)), where x = 1 / y,
  /// within 2^-29.3.
  static constexpr float Stirling[] = {0x1.555546p-4, -0x1.6a1b44p-9};
};

template <> struct Constants<double> {
  /// The product of Ln2.Hi and any exponent is exact.
  static constexpr Pair<double> Ln2 = {0x1.62e42fefa38p-1,
                                       0x1.ef35793c7673p-45};
  static constexpr Pair<double> Ln10 = {0x1.26bb1bbb55516p+1,
                                        -0x1.f48ad494ea3e9p-53};
  static constexpr Pair<double> Log2E = {0x1.71547652b82fep+0,
                                         0x1.777d0ffda0d24p-56};
  static constexpr Pair<double> Log10E = {0x1.bcb7b1526e50ep-2,
                                          0x1.95355baaafad3p-57};
  static constexpr Pair<double> LogRootOfTwoPi = {0x1.d67f1c864beb5p-1,
                                                  -0x1.65b5a1b7ff5dfp-55};
  static constexpr Pair<double> Twelfth = {0x1.5555555555555p-4,
                                           0x1.5555555555555p-58};
  static constexpr double HalfPi[] = {
      0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
  static constexpr double ErfcSlope = 0.5625;
  static constexpr double ErfcOffset = 0.984375;
  static constexpr double ErfcShift = 1.640625;
  static constexpr double ErfSplit = 0.75;

  /// e^x = 1 + x + x^2 P(x), within 2^-57.9.
  static constexpr double Exp[] = {
      0x1.000000000000ap-1,  0x1.5555555555501p-3,  0x1.55555555506b5p-5,
      0x1.1111111125febp-7,  0x1.6c16c184790e9p-10, 0x1.a01a013394194p-13,
      0x1.a0199959004d6p-16, 0x1.71df111697f05p-19, 0x1.28ae027a77ad3p-22,
      0x1.ad9ef5f17f9d3p-26};

  /// e^x - 1 = x + x^2 / 2 + x^3 P(x), within 2^-61.5.
  static constexpr double Expm1[] = {
      0x1.5555555555559p-3,  0x1.555555555554fp-5,  0x1.111111110f65cp-7,
      0x1.6c16c16c19c77p-10, 0x1.a01a01affeee1p-13, 0x1.a01a0192a08dcp-16,
      0x1.71ddf81e00ce4p-19, 0x1.27e50999f4c8p-22,  0x1.af5f0eb045545p-26,
      0x1.1f28ba737dc5fp-29};

  /// 2 atanh(x / 2) = x + x^3 P(x^2), within 2^-59.5.
  static constexpr double Log[] = {0x1.5555555555592p-4,  0x1.999999997ff6cp-7,
                                   0x1.24924941da98bp-9,  0x1.c71c521ab941ap-12,
                                   0x1.74663b811450cp-14, 0x1.39a20f23daf8dp-16,
                                   0x1.2f022e485d02ap-18};

  /// 2 atanh(x / 2) = x + x^3 / 12 + x^5 P(x^2), within 2^-73.5.
  static constexpr double PreciseLog[] = {
      0x1.9999999999996p-7,  0x1.2492492492f46p-9, 0x1.c71c71c598758p-12,
      0x1.745d18284caddp-14, 0x1.3b136513aeacp-16, 0x1.112063dfc64d6p-18,
      0x1.de3f37ce1327bp-21, 0x1.eab7360ec3b8fp-23};

  /// sin x = x + x^3 P(x^2), within 2^-57.9.
  static constexpr double Sin[] = {
      -0x1.5555555555548p-3, 0x1.111111110f74cp-7,   -0x1.a01a019beebd5p-13,
      0x1.71de355b4ebdfp-19, -0x1.ae5e511466a3bp-26, 0x1.5d8d1fd1b87efp-33};

  /// cos x = 1 - x^2 / 2 + x^4 P(x^2), within 2^-63.9.
  static constexpr double Cos[] = {
      0x1.555555555554bp-5,   -0x1.6c16c16c1500dp-10, 0x1.a01a019c8da73p-16,
      -0x1.27e4f7f008517p-22, 0x1.1ee9da7d3771ap-29,  -0x1.8fa5b4e7a3121p-37};

  /// 2 tan(x / 2) = x + x^3 P(x^2), within 2^-58.7.
  static constexpr double Tan[] = {
      0x1.5555555555575p-4,  0x1.111111110d153p-7,  0x1.ba1ba1bfa2e5p-11,
      0x1.664f46a1a5c1dp-14, 0x1.226e91b7d99a8p-17, 0x1.d6be79664aeb8p-21,
      0x1.7f25ffd6b70d7p-24, 0x1.250e34762b10fp-27, 0x1.58f48bb3c903fp-30};

  /// asin x = x + x^3 P(x^2), within 2^-59.9.
  static constexpr double Asin[] = {
      0x1.5555555555577p-3, 0x1.333333332e137p-4, 0x1.6db6db7212027p-5,
      0x1.f1c71a951e646p-6, 0x1.6e8bdedb2775p-6,  0x1.1c49f0bb679d4p-6,
      0x1.ca1f846e47328p-7, 0x1.7585d40d8789fp-7, 0x1.613ae9132df2cp-7,
      0x1.e60e62b98b214p-9, 0x1.6394dc0d381e9p-6, -0x1.57f2b5c00f96ep-6,
      0x1.0b435bc46b79cp-5};

  /// atan x = x + x^3 P(x^2), within 2^-62.0.
  static constexpr double Atan[] = {
      -0x1.5555555555552p-2, 0x1.99999999990ep-3,   -0x1.2492492453b61p-3,
      0x1.c71c71ab11391p-4,  -0x1.745d13931bb2ap-4, 0x1.3b1360f510d1ap-4,
      -0x1.110c745289b89p-4, 0x1.e1830b208174ep-5,  -0x1.ac73ce2ff6928p-5,
      0x1.780052a1bd9c1p-5,  -0x1.30273a8e84066p-5, 0x1.83c4e340b3f43p-6,
      -0x1.125f6e1fb08e1p-7};

  /// 1 / cbrt x = P(x), within 2^-17.4.
  static constexpr double Cbrt[] = {
      0x1.ffc8df5dd0039p+0,  -0x1.3e30b403c3734p+1, 0x1.65636e37c3b0ap+1,
      -0x1.e5e4dd677a5eep+0, 0x1.66c08457bdaap-1,   -0x1.ba9780a55d5c4p-4};

  /// erf x = x + x P(x^2), within 2^-56.3.
  static constexpr double Erf[] = {
      0x1.06eba8214db69p-3,   -0x1.812746b037a0ap-2,  0x1.ce2f21a044543p-4,
      -0x1.b82ce3130f4cep-6,  0x1.565bcd272ab2fp-8,   -0x1.c02db98e90a32p-11,
      0x1.f9a3f3bd38f95p-14,  -0x1.f4e5a48082799p-17, 0x1.bb14aacd6748cp-20,
      -0x1.6af2d81f6c0c8p-23, 0x1.3ccec24c06b72p-26,  -0x1.2d43b37319da5p-29};

  /// erf(ErfSplit + x) = 1 - e^P(x) / 4, within 2^-57.9.
  static constexpr double LogErfc[] = {
      0x1.27c9654866d87p-3,   -0x1.1ce96da88096fp+1,  -0x1.9d9eb7a12246bp-1,
      -0x1.b15b51a63e2cdp-5,  0x1.a056826a5acc1p-7,   -0x1.29978f92f3a06p-9,
      0x1.0fd45e8b03f38p-13,  0x1.bc20c9e6bc55fp-14,  -0x1.c7608041ff544p-15,
      0x1.dfeffec774dc2p-17,  -0x1.7099e7fdde20ap-20, -0x1.99d8354aec4d9p-21,
      0x1.13745b433af93p-21,  -0x1.8b9a25bd1c351p-23, 0x1.953a21192e922p-25,
      -0x1.35eaf67f5397ap-27, 0x1.5d0fdb395d176p-30,  -0x1.127994c0bfb72p-33,
      0x1.0d365d7c57d52p-37,  -0x1.ef378cec7896dp-43};

  /// e^(x^2) erfc x = (Slope x + Offset + P(x) / Q(x)) / (x^2 + Shift x +
  /// Offset), within 2^-56.8.
  static constexpr double Erfc[] = {
      -0x1.74f11aa001fbdp-57, -0x1.0b3fe60321dfdp-5,  0x1.76cd3fa68b377p-6,
      0x1.8b21638d24c06p-5,   0x1.b4c556647f259p-6,   0x1.0607ead8787ecp-8,
      -0x1.5feeb0248d2e2p-9,  -0x1.da6f46034e206p-10, -0x1.102f18a54866ap-11,
      -0x1.470b887b25d4cp-14, -0x1.2b387a7a105f9p-18, 0x1.19251368b4456p-22};
  static constexpr double ErfcDivisor[] = {0x1p+0,
                                           0x1.b0950f65b2dap+1,
                                           0x1.5439990f083eep+2,
                                           0x1.48f53583ccb0dp+2,
                                           0x1.b27e8c151221ap+1,
                                           0x1.9b4bf5d15c2b3p+0,
                                           0x1.1c12d4ae789dep-1,
                                           0x1.1ca8e7882851dp-3,
                                           0x1.8fd35ed094a5bp-6,
                                           0x1.686c753201d09p-9,
                                           0x1.44ff71f69f4d2p-13};

  /// gamma(y) e^y / y^(y - 1/2) = sqrt(2 pi) e^(x P(x^2)), where x = 1 / y,
  /// within 2^-58.6.
  static constexpr double Stirling[] = {
      0x1.5555555555545p-4,   -0x1.6c16c16b2d427p-9, 0x1.a019fa353ac9cp-11,
      -0x1.380d078c3dc79p-11, 0x1.b68ce317ea3abp-11, -0x1.ac400efec4a81p-10};
};

/// The bits of 2 / pi. The binary point follows the first word.
inline constexpr uint64_t TwoOverPiBits[] = {0x0,
                                             0xa2f9836e4e441529,
                                             0xfc2757d1f534ddc0,
                                             0xdb6295993c439041,
                                             0xfe5163abdebbc561,
                                             0xb7246e3a424dd2e0,
                                             0x6492eea09d1921c,
                                             0xfe1deb1cb129a73e,
                                             0xe88235f52ebb4484,
                                             0xe99c7026b45f7e41,
                                             0x3991d639835339f4,
                                             0x9c845f8bbdf9283b,
                                             0x1ff897ffde05980f,
                                             0xef2f118b5a0a6d1f,
                                             0x6d367ecf27cb09b7,
                                             0x4f463f669e5fea2d,
                                             0x7527bac7ebe5f17b,
                                             0x3d0739f78a5292ea,
                                             0x6bfb5fb11f8d5d08,
                                             0x56033046fc7b6bab};

} // namespace accel::math

#endif
