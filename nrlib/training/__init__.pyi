from .devices import pick_device as pick_device
from .loop import train as train
from .maml import dg_maml as dg_maml
from .maml import gradient_agreement as gradient_agreement
from .schedule import Schedule as Schedule
