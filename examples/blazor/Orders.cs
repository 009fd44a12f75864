using System.Collections.Generic;
using System.Linq;

namespace MyApp.Data;

public record Order(int Id, int CustomerId, decimal Total);

public record Customer(int Id, string Name);

public class Shop
{
    static readonly string[] Towns = { "Oslo", "Lima", "Pune", "Cork", "Kobe", "Graz", "Faro" };

    readonly List<Customer> customers =
        Enumerable.Range(0, 1000).Select(id => new Customer(id, $"{Towns[id % Towns.Length]} store {id}")).ToList();

    public List<Order> LoadOrders() =>
        Enumerable.Range(1, 2000).Select(id => new Order(id, id * 7919 % customers.Count, id * 37 % 9000 / 10m)).ToList();

    // The guilty method: it searches the whole list, and sorting asks for two customers per comparison.
    public Customer FindCustomer(int id) => customers.First(customer => customer.Id == id);
}
