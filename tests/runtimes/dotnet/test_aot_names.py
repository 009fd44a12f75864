"""The symbols are spelled as in stack traces of AOT builds."""

import pytest

from collector.runtimes.dotnet.aot_names import AotName, aot_images, decode, is_aot_build
from collector.wasm.module import Kind
from collector.wasm.parser import parse_module
from tests.support.dotnet import VERSIONS, runtime_module

COMPONENTS = "Microsoft_AspNetCore_Components"
IMAGES = aot_images(["mono_aot_Client_init_method", "mono_aot_Client_Core_get_method", "mono_aot_get_method"])


@pytest.mark.parametrize(
    ("symbol", "name", "assembly"),
    [
        (
            "corlib_System_Threading_Tasks_Task_AtomicStateUpdate_int_int",
            "System.Threading.Tasks.Task.AtomicStateUpdate(int, int)",
            "System.Private.CoreLib",
        ),
        (
            f"{COMPONENTS}_{COMPONENTS}_ComponentBase_RunInitAndSetParametersAsync",
            "Microsoft.AspNetCore.Components.ComponentBase.RunInitAndSetParametersAsync",
            "Microsoft.AspNetCore.Components",
        ),
        (
            f"{COMPONENTS}_{COMPONENTS}_ComponentBase_SetParametersAsync_{COMPONENTS}_ParameterView",
            f"Microsoft.AspNetCore.Components.ComponentBase.SetParametersAsync({COMPONENTS}_ParameterView)",
            "Microsoft.AspNetCore.Components",
        ),
        (
            "Microsoft_JSInterop_Microsoft_JSInterop_JSRuntime__InvokeAsyncd__16_1_TValue_REF_MoveNext",
            "Microsoft.JSInterop.JSRuntime.InvokeAsync.<state machine>",
            "Microsoft.JSInterop",
        ),
        (
            "aot_instances_System_Collections_Generic_Dictionary_2_int_TValue_REF_set_Item_int_TValue_REF",
            "System.Collections.Generic.Dictionary<int, TValue>.Item.set(int, TValue)",
            "aot.instances",
        ),
        ("corlib_uint_CompareTo_object", "uint.CompareTo(object)", "System.Private.CoreLib"),
        ("Client_Shop_Cart_Scale_single_int16", "Shop.Cart.Scale(float, short)", "Client"),
        ("Client_Core_Shop_Cart__ctor", "Shop.Cart.Cart", "Client.Core"),
        ("Client_Shop_Cart__cctor", "Shop.Cart.static Cart", "Client"),
        ("Client_Shop_Cart_get_Total", "Shop.Cart.Total.get", "Client"),
        ("Client_Shop_Cart__c__Addb__2_0_int", "Shop.Cart.Add.<lambda 1>", "Client"),
        ("Client_Shop_Cart__c__DisplayClass2_0__Addb__1", "Shop.Cart.Add.<lambda 2>", "Client"),
        ("Client_Shop_Cart__Addg__Check_2_0_int", "Shop.Cart.Add.Check", "Client"),
        ("corlib_aot_wrapper_gsharedvt_in_sig_void_bii", "[wrapper] gsharedvt_in_sig_void_bii", ""),
        ("do_jit_call", "[interpreted → compiled] do_jit_call", ""),
        ("interp_entry", "[compiled → interpreted] interp_entry", ""),
    ],
)
def test_decodes(symbol, name, assembly):
    assert decode(symbol, IMAGES)[:2] == (name, assembly)


def test_gives_the_fields_of_a_callspec():
    assert decode("Shop_Shop_Pages_Grid_get_Rows") == AotName(
        "Shop.Pages.Grid.Rows.get", "Shop", "Shop.Pages", "Shop.Pages.Grid", "get_Rows"
    )


@pytest.mark.parametrize(
    "symbol", ["SystemNative_Read", "ves_icall_System_Array_Copy", "interp_exec_method", ""]
)
def test_leaves_c_functions_alone(symbol):
    assert decode(symbol, IMAGES) is None


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stock_runtime_has_no_compiled_methods(version):
    module = parse_module(runtime_module(version).read_bytes())
    exports = module.exported(Kind.FUNCTION)
    assert not is_aot_build(module)
    assert [name for name in exports if decode(name)] == ["mono_jiterp_interp_entry"]
