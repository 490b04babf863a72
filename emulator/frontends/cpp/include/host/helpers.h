// The logging and arithmetic that the SDK lends to tiling code. What is logged as an error goes into ours.
#pragma once
#include "host/arithmetic.h"
#include "host/context.h"

namespace emu {
template <class... A> void LogError(const char* format, A... values)
{
    char text[1024];
    std::snprintf(text, sizeof text, format, values...);
    Call("operator.log", {text});
}
template <class... A> void LogInvalid(const char* what, const A&... details)
{
    std::ostringstream text;
    text << "invalid " << what << ":";
    ((text << " " << details), ...);
    Call("operator.log", {text.str().c_str()});
}
}  // namespace emu

// Only errors are logged.
enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR, OP = 63 };
inline int32_t CheckLogLevel(int32_t /*module*/, int32_t level) { return level == DLOG_ERROR; }
constexpr auto AlogCheckDebugLevel = CheckLogLevel;

#define OP_LOGE(owner, ...) emu::LogError(__VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define OPS_REPORT_CUBE_INNER_ERR OP_LOGE
#define OpLogSub(module, level, owner, ...) ((level) == DLOG_ERROR ? emu::LogError(__VA_ARGS__) : void())
#define OpLogErrSub OpLogSub
#define REPORT_INNER_ERR_MSG(...) void()
#define D_OP_LOGE OP_LOGE
#define D_OP_LOGW OP_LOGW
#define D_OP_LOGI OP_LOGI
#define D_OP_LOGD OP_LOGD
#define OP_LOGD(...) void()
#define OP_LOGI(...) void()
#define OP_LOGW(...) void()
#define OP_CHECK_IF(condition, log, action) \
    do {                                    \
        if (condition) {                    \
            log;                            \
            action;                         \
        }                                   \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
#include "generated/invalid_logs.h"

namespace Ops::Base {
template <class Context> bool IsRegbaseSocVersion(Context*) { return false; }
template <class Context> uint32_t GetAivCoreNum(Context* context) { return context->GetPlatformInfo()->GetCoreNum(); }

inline const char* GetSafeStr(const char* text) { return text ? text : ""; }
template <class T> std::string GetOpInfo(const T&) { return ""; }
inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape one{1};
    return shape.IsScalar() ? one : shape;
}
inline std::string ToString(ge::DataType type) { return ge::NameOf(type); }
inline std::string ToString(ge::Format format) { return ge::NameOf(format); }
inline std::string ToString(const gert::Shape& shape)
{
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) text += (axis ? ", " : "") + std::to_string(shape[axis]);
    return "[" + text + "]";
}
}  // namespace Ops::Base
